#pragma once

// Inline SVG, which walkthrough.css colours. Colour never stands alone: each mark has its sign or its label.

#include "debugging/walkthrough.hpp"
#include "report/html.hpp"

namespace cugrade::report {

Html picture_of(const debugging::Grid& grid);
Html picture_of(const debugging::WrongMap& map);
Html picture_of(const debugging::RacePicture& race);

}  // namespace cugrade::report
