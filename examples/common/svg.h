#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>

struct Point {
  double x, y;
};

struct Box {
  double x, y, width, height;
};

using Rgb = std::array<uint8_t, 3>;

struct TextStyle {
  const char *anchor = "middle"; ///< "start", "middle" or "end".
  int size = 12;
  int rotation = 0;
};

/// A picture on a white ground. Coordinates are pixels from the top left.
class Svg {
public:
  Svg(double width, double height);

  void text(Point at, std::string_view text, TextStyle style = {});
  void line(std::span<const Point> points, std::string_view colour, double width = 1);
  void line(Point from, Point to, std::string_view colour, double width = 1);
  void rectangle(Box box, std::string_view fill, std::string_view stroke = "none");
  /// Stretches rows of `columns` pixels over `box`.
  void image(Box box, std::span<const Rgb> pixels, int columns);

  /// Writes the file, and creates its folder if need be.
  void save(const std::string &path) const;

private:
  std::string document;
};
