#include "core/settings.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <fstream>
#include <map>

namespace trefoil {
namespace {

std::pair<Settings, std::string> settingsFor(const std::map<std::string, const char *> &variables) {
  std::string complaints;
  Settings parsed = parseSettings(
      [&](const char *name) { return variables.contains(name) ? variables.at(name) : nullptr; },
      complaints);
  return {parsed, complaints};
}

TEST(Settings, ValuesAreRead) {
  const auto [parsed, complaints] = settingsFor({{"TREFOIL_THREADS", "3"},
                                                 {"TREFOIL_VECTOR_WIDTH", "16"},
                                                 {"TREFOIL_CACHE_SIZE", "20M"},
                                                 {"TREFOIL_LOG", "1"}});
  EXPECT_EQ(complaints, "");
  EXPECT_EQ(parsed.threads, 3);
  EXPECT_EQ(parsed.compiler.vectorWidth, 16);
  EXPECT_EQ(parsed.compiler.cacheBytes, 20 << 20);
  EXPECT_TRUE(parsed.log);
}

TEST(Settings, ABadValueIsNamedAndTheDefaultStays) {
  const Settings defaults = settingsFor({}).first;
  for (const char *bad : {"12", "128", "-1", "8x", " 8", "99999999999999999999"}) {
    const auto [parsed, complaints] = settingsFor({{"TREFOIL_VECTOR_WIDTH", bad}});
    EXPECT_THAT(complaints, testing::HasSubstr(fmt::format("TREFOIL_VECTOR_WIDTH={};", bad)));
    EXPECT_EQ(parsed.compiler.vectorWidth, defaults.compiler.vectorWidth);
  }
  for (const char *bad : {"G", "1T", "99999999999G"})
    EXPECT_EQ(settingsFor({{"TREFOIL_CACHE_SIZE", bad}}).first.compiler.cacheBytes, 1 << 30);
}

TEST(Settings, TheCacheFollowsTheXdgRules) {
  const auto folder = [](const std::map<std::string, const char *> &variables) {
    return settingsFor(variables).first.compiler.cacheDirectory;
  };
  EXPECT_EQ(folder({{"XDG_CACHE_HOME", "/x"}, {"HOME", "/h"}}), "/x/trefoil");
  EXPECT_EQ(folder({{"XDG_CACHE_HOME", "relative"}, {"HOME", "/h"}}), "/h/.cache/trefoil");
  EXPECT_EQ(folder({{"HOME", "/h"}, {"TREFOIL_CACHE", "off"}}), "");
  EXPECT_EQ(folder({}), "");
}

TEST(Settings, TheManualShowsTheTable) {
  std::string table;
  for (const SettingSpec &spec : settingSpecs())
    table += fmt::format("| `{}` | {} | {} | {} |\n", spec.name, spec.values,
                         *spec.byDefault ? spec.byDefault : "none", spec.help);
  std::string manual;
  std::getline(std::ifstream(TREFOIL_DOCS "/settings.md"), manual, '\0');
  EXPECT_TRUE(manual.find(table) != std::string::npos) << "docs/settings.md must hold:\n" << table;
}

} // namespace
} // namespace trefoil
