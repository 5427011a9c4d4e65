#pragma once

#include <optional>
#include <string>
#include <vector>

// Plots as SVG text. Each is drawn on a pale card of its own, so it reads the same on a light page
// and on a dark one. Put the units in the axis labels.
namespace wick::report {

struct Axis {
  std::string label;
  /// Values that are not positive are then left out.
  bool logarithmic = false;
  /// By default, round numbers just beyond the data.
  std::optional<double> min = {}, max = {};
};

struct Line {
  std::string name;  ///< for the legend
  std::vector<double> y;
  std::vector<double> x = {};  ///< by default 1, 2, 3, ...
};

struct Labels {
  std::string title;
  Axis x, y;
};

/// A value that is not finite leaves a gap in its line.
std::string line_plot(const Labels& labels, const std::vector<Line>& lines);

struct Sample {
  std::string name;
  std::vector<double> values;
};

/// Counts each sample's finite values in the same `bins` equal bins.
std::string histogram(const Labels& labels, const std::vector<Sample>& samples, int bins = 40);

struct Interval {
  std::string name;
  double least, low, high, most;
};

/// For each, a line from `least` to `most`, with a bar on it from `low` to `high`.
std::string interval_plot(const std::string& title, const std::string& axis,
                          const std::vector<Interval>& intervals);

struct HeatMap {
  std::string title;
  std::string x_label, y_label, value_label;
  std::vector<std::string> columns, rows;  ///< their names
  std::vector<double> values;              ///< row by row; a cell that is not finite stays blank
};

/// Darker is larger. With negative values, those are orange and the positive ones blue. Cells show
/// their number where it fits.
std::string heat_map(const HeatMap& map);

/// A text once for each of `shadings`, whose values darken the ground behind its `pieces`.
std::string shaded_text(const std::string& title, const std::vector<std::string>& pieces,
                        const std::vector<Sample>& shadings);

struct Picture {
  std::string caption;
  int width;
  std::vector<double> pixels;  ///< row by row
};

/// Each picture in grey, from black at its smallest value to white at its largest.
std::string image_grid(const std::string& title, const std::vector<Picture>& pictures,
                       int columns = 8);

}  // namespace wick::report
