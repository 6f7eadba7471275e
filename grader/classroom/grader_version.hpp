#pragma once

namespace cugrade::classroom {

/// The release and a digest of the grader's sources, as in "1.2.0+5f3a9c01". Builds from between two releases
/// may grade differently, while two machines' builds of the same sources may share a class.
const char* grader_version();

}  // namespace cugrade::classroom
