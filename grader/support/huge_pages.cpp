#include "support/huge_pages.hpp"

#include <fstream>

namespace cugrade {

std::map<std::string, std::string> huge_page_variables(const Path& sysfs) {
  // VIRTIO_BALLOON_F_REPORTING, in a file with a digit for each feature.
  constexpr std::size_t free_page_reporting = 5;
  std::error_code no_balloon;
  for (const auto& device :
       std::filesystem::directory_iterator(sysfs / "bus/virtio/drivers/virtio_balloon", no_balloon)) {
    std::string features;
    std::ifstream(device.path() / "features") >> features;
    if (features.size() > free_page_reporting && features[free_page_reporting] == '1') return {};
  }
  return {{"GLIBC_TUNABLES", "glibc.malloc.hugetlb=1"}};
}

const std::map<std::string, std::string>& huge_page_variables() {
  static const auto variables = huge_page_variables("/sys");
  return variables;
}

}  // namespace cugrade
