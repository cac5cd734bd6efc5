// The choices of a plan, and their text:
// `width=16,dimension=0,rows=4,loops=depth-first,tiles=wide,gangs=straight,vectors=split,...`.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace trefoil {

/// All that the compiler is free to choose. No result depends on any of it.
struct PlanChoices {
  unsigned width = 1;         ///< Lanes in a gang.
  unsigned laneDimension = 0; ///< The dimension along which a gang's work-items lie.
  unsigned rows = 1;          ///< Work-items of a second dimension that each lane runs at once.
  unsigned breadthFirst = 0;  ///< 1: some loops run outside the loop over work-items.
  unsigned narrowTiles = 0;   ///< 1: tiles are one gang wide, so the next row reuses cache lines.
  unsigned folded = 0;        ///< 1: a gang takes several short rows of its group.
  unsigned vectors = 0;       ///< How values of vector type lie in registers: a VectorLayout.
  unsigned acrossGroups = 0;  ///< 1: the lanes are the same work-item of neighbouring groups.
  unsigned bypassesCache = 0; ///< 1: whole lines of outputs are stored straight to memory.

  bool operator==(const PlanChoices &) const = default;
};

struct PlanChoice {
  std::string_view name;
  unsigned PlanChoices::*field;
  std::array<std::string_view, 7> values; ///< The field holds the number, or else the position.

  unsigned valueAt(std::size_t position) const {
    unsigned value = position;
    std::from_chars(values[position].begin(), values[position].end(), value);
    return value;
  }

  std::string toText(unsigned value) const {
    std::size_t position = 0;
    while (valueAt(position) != value)
      ++position;
    return std::string(name) + "=" + std::string(values[position]);
  }
};

inline constexpr std::array<PlanChoice, 9> kPlanChoices{{
    {"width", &PlanChoices::width, {"1", "2", "4", "8", "16", "32", "64"}},
    {"dimension", &PlanChoices::laneDimension, {"0", "1", "2"}},
    {"rows", &PlanChoices::rows, {"1", "2", "4", "8", "16"}},
    {"loops", &PlanChoices::breadthFirst, {"depth-first", "breadth-first"}},
    {"tiles", &PlanChoices::narrowTiles, {"wide", "narrow"}},
    {"gangs", &PlanChoices::folded, {"straight", "folded"}},
    {"vectors", &PlanChoices::vectors, {"split", "mixed", "packed"}},
    {"lanes", &PlanChoices::acrossGroups, {"items", "groups"}},
    {"stores", &PlanChoices::bypassesCache, {"cached", "bypassing"}},
}};

/// Some or all of the choices of a plan.
class PlanWishes {
public:
  PlanWishes() = default;
  explicit PlanWishes(const PlanChoices &all) {
    for (const PlanChoice &choice : kPlanChoices)
      (*this)[choice.field] = all.*choice.field;
  }

  /// Nothing if the text names a choice or value that does not exist.
  static std::optional<PlanWishes> parse(std::string_view text) {
    PlanWishes wishes;
    while (!trim(text).empty()) {
      std::string_view value = takeUpTo(',', text);
      const auto choice = std::ranges::find(kPlanChoices, takeUpTo('=', value), &PlanChoice::name);
      if (choice == kPlanChoices.end() || trim(value).empty()) return std::nullopt;
      const auto found = std::ranges::find(choice->values, trim(value));
      if (found == choice->values.end()) return std::nullopt;
      wishes[choice->field] = choice->valueAt(found - choice->values.begin());
    }
    return wishes;
  }

  std::string toText() const {
    std::string text;
    for (const PlanChoice &choice : kPlanChoices)
      if (const std::optional<unsigned> value = (*this)[choice.field])
        text += (text.empty() ? "" : ",") + choice.toText(*value);
    return text;
  }

  std::optional<unsigned> &operator[](unsigned PlanChoices::*field) {
    return values[indexOf(field)];
  }
  std::optional<unsigned> operator[](unsigned PlanChoices::*field) const {
    return values[indexOf(field)];
  }

  void overrideWith(const PlanWishes &later) {
    for (std::size_t index = 0; index < values.size(); ++index)
      if (later.values[index]) values[index] = later.values[index];
  }

  bool areMetBy(const PlanChoices &plan) const {
    return std::ranges::all_of(kPlanChoices, [&](const PlanChoice &choice) {
      return (*this)[choice.field].value_or(plan.*choice.field) == plan.*choice.field;
    });
  }

  static std::string_view trim(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
    return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  }

  /// Removes the first field, and its separator, from `text`.
  static std::string_view takeUpTo(char separator, std::string_view &text) {
    const std::string_view field = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(field.size() + 1, text.size()));
    return trim(field);
  }

private:
  static std::size_t indexOf(unsigned PlanChoices::*field) {
    return std::ranges::find(kPlanChoices, field, &PlanChoice::field) - kPlanChoices.begin();
  }

  std::array<std::optional<unsigned>, kPlanChoices.size()> values;
};

inline std::string toText(const PlanChoices &plan) { return PlanWishes(plan).toText(); }

struct ForcedPlan {
  std::string kernel; ///< Empty for all kernels.
  PlanWishes wishes;
};

/// Reads `KERNEL:CHOICES;KERNEL:CHOICES`, where each name may be left out with its colon.
inline std::optional<std::vector<ForcedPlan>> parseForcedPlans(std::string_view text) {
  std::vector<ForcedPlan> plans;
  while (!text.empty()) {
    std::string_view choices = PlanWishes::takeUpTo(';', text), kernel;
    // A name from C++ has double colons of its own.
    std::size_t colon = choices.find(':');
    while (colon != std::string_view::npos && choices.substr(colon).starts_with("::"))
      colon = choices.find(':', colon + 2);
    if (colon != std::string_view::npos) {
      kernel = choices.substr(0, colon);
      while (kernel.ends_with(' '))
        kernel.remove_suffix(1);
      choices.remove_prefix(colon + 1);
    }
    const std::optional<PlanWishes> wishes = PlanWishes::parse(choices);
    if (!wishes) return std::nullopt;
    plans.push_back({std::string(kernel), *wishes});
  }
  return plans;
}

} // namespace trefoil
