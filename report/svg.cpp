#include "report/svg.h"

#include <fmt/core.h>

#include <algorithm>

#include "report/characters.h"

namespace wick::report {

double text_width(std::string_view text) {
  double width = 0;
  for (const unsigned char byte : text) {
    // Characters of three or more bytes are mostly Chinese or emoji, and twice as wide.
    width += byte >= 0xE0 ? 14 : byte >= 0x80 && byte < 0xC0 ? 0 : 7.4;
  }
  return width;
}

std::string escape_markup(std::string_view text) {
  std::string escaped;
  for (const char c : one_line(text)) {
    switch (c) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      default: escaped += c;
    }
  }
  return escaped;
}

Svg::Svg(double width, double height, std::string_view title) {
  width = std::max(width, text_width(title) * 16 / 13 + 32);
  body_ = fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{0:.0f}' height='{1:.0f}' viewBox='0 0 "
      "{0:.0f} {1:.0f}' "
      "font-family='sans-serif' role='img'>\n<title>{2}</title>\n"
      "<rect x='0.5' y='0.5' width='{3:.0f}' height='{4:.0f}' rx='6' fill='{5}' stroke='{6}'/>\n",
      width, height, escape_markup(title), width - 1, height - 1, kPaper, kFaintInk);
  text(16, 24, title, {.anchor = "start", .size = 16});
}

void Svg::text(double x, double y, std::string_view text, TextStyle style) {
  add(
      fmt::format("<text transform='translate({:.1f} {:.1f}){}' dy='0.35em' text-anchor='{}' "
                  "font-size='{}' fill='{}'>{}</text>\n",
                  x, y, style.angle != 0 ? fmt::format(" rotate({})", style.angle) : "",
                  style.anchor, style.size, style.colour, escape_markup(text)));
}

void Svg::line(double x1, double y1, double x2, double y2, std::string_view colour) {
  add(fmt::format("<path d='M{:.1f} {:.1f}L{:.1f} {:.1f}' stroke='{}'/>\n", x1, y1, x2, y2,
                  colour));
}

void Svg::rectangle(Box box, std::string_view fill) {
  add(
      fmt::format("<rect x='{:.1f}' y='{:.1f}' width='{:.1f}' height='{:.1f}' fill='{}' "
                  "shape-rendering='crispEdges'/>\n",
                  box.x, box.y, box.width, box.height, fill));
}

}  // namespace wick::report
