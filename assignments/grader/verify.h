#pragma once

#include "assignments/grader/grader.h"

namespace wick::classroom {

/// Throws unless the starter earns nothing, `solution/` earns everything, and at least three
/// patches in `wrong/` each make it lose points. Returns a line for each, with its score.
///
/// The text above a patch has a line "Fails: NAME" for a test that must fail, and may have more,
/// and lines "Passes: NAME". They show that the points are lost for the mistake that was meant.
std::string verify(const Grader& grader, const Path& assignment, const Path& instructor);

}  // namespace wick::classroom
