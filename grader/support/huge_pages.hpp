#pragma once

#include <map>
#include <string>

#include "support/files.hpp"

namespace cugrade {

/// Variables that make a program's malloc use huge pages, which spares cudafe++ and a large test most of
/// their page faults. There are none in a virtual machine that hands its free huge pages back to its host:
/// there, to touch one costs four times as much as its small pages would.
std::map<std::string, std::string> huge_page_variables(const Path& sysfs);
/// Those of this machine.
const std::map<std::string, std::string>& huge_page_variables();

}  // namespace cugrade
