#pragma once

#include <string>
#include <string_view>

namespace wick::report {

constexpr const char* kInk = "#1f2328";
constexpr const char* kFaintInk = "#d5d9de";
constexpr const char* kPaper = "#fbfbfa";

struct Box {
  double x, y, width, height;

  double right() const { return x + width; }
  double bottom() const { return y + height; }
};

struct TextStyle {
  const char* anchor = "middle";  ///< or "start" or "end"
  double size = 13;
  double angle = 0;
  const char* colour = kInk;
};

/// Roughly how wide `text` is at a size of 13.
double text_width(std::string_view text);

/// Makes any text safe inside an SVG or HTML element, or an attribute in double quotes.
std::string escape_markup(std::string_view text);

/// A picture that is being drawn: a card with a title. y grows downwards.
class Svg {
 public:
  Svg(double width, double height, std::string_view title);

  /// `y` is the middle of the letters.
  void text(double x, double y, std::string_view text, TextStyle style = {});
  void line(double x1, double y1, double x2, double y2, std::string_view colour);
  void rectangle(Box box, std::string_view fill);

  /// Adds markup as it is.
  void add(std::string_view markup) { body_ += markup; }

  std::string finish() const { return body_ + "</svg>\n"; }

 private:
  std::string body_;
};

}  // namespace wick::report
