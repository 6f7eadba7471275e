#include "feedback/swapped_launches.hpp"

#include <gmock/gmock.h>

namespace cugrade::feedback {
namespace {

std::vector<Finding> of_launch(const std::string& sizes) {
  return swapped_launches_in({{"a.cu", "// k<<<threads, blocks>>>();\nk<<<" + sizes + ">>>(data, n);\n"}});
}

TEST(SwappedLaunches, AreKnownByTheirNames) {
  for (const char* sizes :
       {"threads, blocks", "block, grid", "dimBlock, dimGrid, 0, stream", "BLOCK_SIZE,\n num_blocks",
        "threadsPerBlock, blocksPerGrid", "256, (n + 255) / 256"})
    EXPECT_EQ(of_launch(sizes).size(), 1) << sizes;
  const Finding finding = of_launch("block, grid").at(0);
  EXPECT_EQ(finding.where.line, 2);
  EXPECT_TRUE(finding.advisory);
  EXPECT_THAT(finding.hint, testing::EndsWith("<<<grid, block>>>."));
}

TEST(SwappedLaunches, RightOnesAreLeftAlone) {
  for (const char* sizes :
       {"blocks, threads", "grid, block", "block, thread", "1, blocks", "1, numBlocks", "threadBlocks, 256",
        "blocksPerGrid, threadsPerBlock", "(n + threads - 1) / threads, threads", "256, 256",
        "dim3(a, b), dim3(16, 16)", "blocks, (n + blocks - 1) / blocks", "blockSize, threadsPerBlock"})
    EXPECT_THAT(of_launch(sizes), testing::IsEmpty()) << sizes;
}

}  // namespace
}  // namespace cugrade::feedback
