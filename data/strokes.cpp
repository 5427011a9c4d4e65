#include "data/strokes.h"

#include <cmath>

#include "data/ink.h"
#include "kernels/runtime/error.h"

namespace wick::data {
namespace {

constexpr int kSmallestDigit = 7;  // pixels

// These are shares of the longer side of the digit.
constexpr double kLargestSpeck = 0.15;
constexpr double kWidestGap = 0.3;  // between two strokes of one digit
constexpr double kSmallestNeighbour = 0.6;

struct Point {
  int x, y;
};

/// Ink that hangs together.
struct Stroke {
  std::vector<Point> points;
  Box box;
};

// A flood fill, which wipes what it reaches from `unvisited`. The points are also its queue.
Stroke trace(Point start, const GreyImage& ink, GreyImage& unvisited) {
  Stroke stroke;
  const auto visit = [&](int x, int y) {
    if (!unvisited.contains(x, y) || unvisited.at(x, y) < kSurelyInk) return;
    unvisited.at(x, y) = 0;
    stroke.points.push_back({x, y});
    if (ink.at(x, y) >= kSurelyInk) stroke.box.include({x, y, x + 1, y + 1});
  };
  visit(start.x, start.y);
  for (size_t next = 0; next < stroke.points.size();) {
    const auto [x, y] = stroke.points[next++];
    visit(x - 1, y);
    visit(x + 1, y);
    visit(x, y - 1);
    visit(x, y + 1);
  }
  return stroke;
}

/// The longest comes first.
std::vector<Stroke> find_strokes(const GreyImage& ink) {
  GreyImage unvisited = dilate(ink, 1);  // takes in soft edges, and bridges where a pen skipped
  std::vector<Stroke> strokes;
  for (int y = 0; y < ink.height; ++y) {
    for (int x = 0; x < ink.width; ++x) {
      if (unvisited.at(x, y) >= kSurelyInk) strokes.push_back(trace({x, y}, ink, unvisited));
    }
  }
  std::ranges::stable_sort(strokes, std::greater(),
                           [](const Stroke& stroke) { return stroke.box.longer_side(); });
  return strokes;
}

// These are negative where the boxes overlap.
int gap_across(const Box& a, const Box& b) {
  return std::max(a.left, b.left) - std::min(a.right, b.right);
}
int gap_down(const Box& a, const Box& b) {
  return std::max(a.top, b.top) - std::min(a.bottom, b.bottom);
}

// The two digits of a 14 stand side by side at the same height. The two strokes of a 4 do not.
bool belongs_to(const Box& digit, const Box& stroke) {
  const int across = gap_across(digit, stroke), down = gap_down(digit, stroke);
  const bool is_beside = -across < 0.25 * std::min(digit.width(), stroke.width());
  const bool is_level = -down > 0.75 * std::max(digit.height(), stroke.height());
  return std::max(across, down) <= kWidestGap * digit.longer_side() && !(is_beside && is_level);
}

/// Takes the longest of `strokes` out, with all that belong to it.
Stroke take_digit(std::vector<Stroke>& strokes) {
  Stroke digit;
  for (auto next = strokes.begin(); next != strokes.end();) {
    digit.points.insert(digit.points.end(), next->points.begin(), next->points.end());
    digit.box.include(next->box);
    strokes.erase(next);
    next = std::ranges::find_if(strokes, [&](const Stroke& stroke) {
      return stroke.box.longer_side() > kLargestSpeck * digit.box.longer_side() &&
             belongs_to(digit.box, stroke.box);
    });
  }
  return digit;
}

GreyImage cut_out(const Stroke& stroke, const GreyImage& ink) {
  constexpr int kMargin = 2;
  GreyImage result(stroke.box.width() + 2 * kMargin, stroke.box.height() + 2 * kMargin);
  for (const auto [x, y] : stroke.points)
    result.at(x - stroke.box.left + kMargin, y - stroke.box.top + kMargin) = ink.at(x, y);
  return result;
}

}  // namespace

// A stroke of length l and width w has the area l w, and an outline of about 2 l.
double stroke_width(const GreyImage& ink) {
  double area = 0, outline = 0;
  for (int y = 1; y < ink.height; ++y) {
    for (int x = 1; x < ink.width; ++x) {
      const int grey = ink.at(x, y);
      area += grey;
      outline += std::hypot(grey - ink.at(x - 1, y), grey - ink.at(x, y - 1));
    }
  }
  return outline > 0 ? 2 * area / outline : 0;
}

bool is_tight_crop(const GreyImage& ink) {
  const std::vector<Stroke> strokes = find_strokes(ink);
  if (strokes.empty()) return false;
  const Box& box = strokes.front().box;
  const int room = std::min({box.left, box.top, ink.width - box.right, ink.height - box.bottom});
  return box.longer_side() > ink.longer_side() / 2 && room <= ink.longer_side() / 30;
}

GreyImage isolate_digit(const GreyImage& ink) {
  std::vector<Stroke> strokes = find_strokes(ink);
  const Stroke digit = take_digit(strokes);
  GreyImage result = cut_out(digit, ink);

  const int size = digit.box.longer_side();
  const bool is_dot = size < 3 * stroke_width(result);
  check(size >= std::max(kSmallestDigit, ink.longer_side() / 50) && !is_dot,
        "it looks blank: write one digit with a pen that stands out, and crop close to it");

  const bool has_neighbour =
      !strokes.empty() && strokes.front().box.longer_side() > kSmallestNeighbour * size;
  check(!has_neighbour && digit.box.width() <= 2 * digit.box.height(),
        "it seems to show more than one digit: crop it to one. For pictures that are no digits, "
        "train with --pictures whole");
  return result;
}

}  // namespace wick::data
