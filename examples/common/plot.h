#pragma once

#include "common/svg.h"

#include <vector>

/// Colours that readers with a colour deficiency can tell apart (Okabe and Ito).
inline constexpr std::array kPalette = {"#0072b2", "#d55e00", "#009e73",
                                        "#cc79a7", "#e69f00", "#56b4e9"};

/// Runs from `from` at the left or bottom to `to` at the right or top.
struct Axis {
  std::string label;
  double from, to;
  bool logarithmic = false;

  /// 0 at `from`, 1 at `to`.
  double share(double value) const;
  /// Round values within the range.
  std::vector<double> ticks() const;
};

struct Curve {
  std::string label;
  std::vector<Point> points;
};

/// Draws a frame around `box` with a title, ticks and labels.
void drawAxes(Svg &svg, Box box, const std::string &title, const Axis &x, const Axis &y);

/// Draws axes, a grid and curves, with a legend below them.
void drawCurves(Svg &svg, Box box, const std::string &title, const Axis &x, const Axis &y,
                const std::vector<Curve> &curves);

/// The least and the greatest of one coordinate over all curves.
std::pair<double, double> extent(const std::vector<Curve> &curves, double Point::*coordinate);
