#include "tools/shell_test.h"

#include <nlohmann/json.hpp>

#include <set>

namespace trefoil::test {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::SizeIs;

struct Timeline : ShellTest {
  struct Item {
    std::string phase, category, name;
    long process = 0, track = 0;
    double start = 0, end = 0;

    bool encloses(const Item &other) const {
      return start <= other.start && other.end <= end + 0.01;
    }
  };

  /// Runs a command with the driver selected, and reads the file t.json.
  Outcome trace(const std::string &command) {
    const Outcome outcome = shell("export TREFOIL_TRACE=t.json; trefoil run " + command);
    const auto file = nlohmann::json::parse(contents("t.json"));
    items.clear();
    for (const auto &event : file.at("traceEvents")) {
      const bool isName = event["ph"] == "M";
      const double start = event.value("ts", 0.0);
      items.push_back({event["ph"], isName ? event["name"] : event["cat"],
                       isName ? event["args"]["name"] : event["name"], event["pid"],
                       event.value("tid", 0L), start, start + event.value("dur", 0.0)});
    }
    return outcome;
  }

  std::vector<Item> all(std::string_view category, std::string_view name = "") const {
    std::vector<Item> found;
    std::ranges::copy_if(items, std::back_inserter(found), [&](const Item &item) {
      return item.category == category && (name.empty() || item.name == name);
    });
    return found;
  }

  std::vector<Item> items;
};

TEST_F(Timeline, NeverReplacesAProgramThatStandsInPlaceOfItsFile) {
  save("app", "#!/bin/sh\n");
  const Outcome outcome = shell("chmod +x app; trefoil run --trace ./app input.txt");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.errors, HasSubstr("./app is a program"));
  EXPECT_EQ(contents("app"), "#!/bin/sh\n");
}

TEST_F(Timeline, ShowsAChainUnlessFusionIsOff) {
  setenv("TREFOIL_FUSE", "always", /*replace=*/1);
  const Outcome outcome = trace("subject chain");
  EXPECT_THAT(all("command", "append"), SizeIs(2));
  EXPECT_FALSE(all("work", "chain of append").empty());
  EXPECT_TRUE(all("work", "append").empty());
  EXPECT_THAT(outcome.errors, HasSubstr(" chain of append\n"));

  setenv("TREFOIL_FUSE", "off", /*replace=*/1);
  trace("subject chain");
  unsetenv("TREFOIL_FUSE");
  EXPECT_TRUE(all("work", "chain of append").empty());
  EXPECT_FALSE(all("work", "append").empty());
}

TEST_F(Timeline, ShowsCommandsTheirWorkTheirWaitsAndTheCompiler) {
  const Outcome outcome = trace("subject two-queues");
  const Item fill = all("command", "fill buffer").at(0), launch = all("command", "append").at(0);
  EXPECT_NE(fill.track, launch.track);
  EXPECT_EQ(all("command", "read buffer").at(0).track, launch.track);
  EXPECT_THAT(all("thread_name"), SizeIs(2));

  ASSERT_FALSE(all("work", "append").empty());
  for (const Item &work : all("work", "append"))
    EXPECT_TRUE(launch.encloses(work));

  const std::vector<Item> arrow = all("wait");
  ASSERT_THAT(arrow, SizeIs(2));
  EXPECT_TRUE(arrow[0].phase == "s" && arrow[0].track == fill.track && fill.encloses(arrow[0]));
  EXPECT_TRUE(arrow[1].phase == "f" && arrow[1].track == launch.track && launch.encloses(arrow[1]));

  EXPECT_THAT(all("compiler", "build program"), SizeIs(1));
  EXPECT_THAT(all("compiler", "generate code for append"), SizeIs(1));
  EXPECT_THAT(outcome.errors, ContainsRegex("100.0% +1 .* append\n"));
}

TEST_F(Timeline, AnArrowLeadsFromTheThreadThatSetsAUserEvent) {
  trace("subject user-events");
  const Item set = all("user", "user event").at(0), call = all("command", "native kernel").at(0);
  EXPECT_EQ(set.track, set.process);
  const std::vector<Item> arrows = all("wait");
  ASSERT_THAT(arrows, SizeIs(4));
  EXPECT_TRUE(arrows[0].track == set.track && set.encloses(arrows[0]));
  EXPECT_TRUE(arrows[1].track == call.track && call.encloses(arrows[1]));
  EXPECT_TRUE(all("user", "user event (failed)").at(0).encloses(arrows[2]));
  EXPECT_TRUE(all("command", "native kernel (failed)").at(0).encloses(arrows[3]));
}

TEST_F(Timeline, CountsEachLaunchOfAReplay) {
  EXPECT_THAT(trace("subject replays").errors, ContainsRegex("100.0% +6 .* append\n"));
  EXPECT_THAT(all("command", "command buffer"), SizeIs(3));
  EXPECT_THAT(all("work", "append"), SizeIs(6));
}

TEST_F(Timeline, CommandsThatRunAtOnceDoNotOverlapOnATrack) {
  trace("env TREFOIL_THREADS=4 subject many-at-once");
  std::vector<Item> commands = all("command");
  ASSERT_THAT(commands, SizeIs(2000));
  std::ranges::sort(commands, {},
                    [](const Item &item) { return std::pair(item.track, item.start); });
  EXPECT_EQ(std::ranges::adjacent_find(commands,
                                       [](const Item &first, const Item &second) {
                                         return first.track == second.track &&
                                                first.end > second.start + 0.01;
                                       }),
            commands.end());
}

TEST_F(Timeline, AForkedChildAddsItsOwnCommandsOnly) {
  trace("subject forks");
  std::multiset<long> processes;
  for (const Item &launch : all("command", "append"))
    processes.insert(launch.process);
  EXPECT_THAT(processes, SizeIs(3));
  EXPECT_NE(*processes.begin(), *processes.rbegin());
  EXPECT_THAT(all("process_name"), SizeIs(2));
}

TEST_F(Timeline, TheProcessesOfOneRunShareTheFileAndTheNextRunStartsAfresh) {
  trace("--trace t.json -- sh -c 'subject many-at-once & subject many-at-once; wait; cd /; "
        "subject correct'");
  EXPECT_THAT(all("command"), SizeIs(4001));
  trace("subject correct");
  EXPECT_THAT(all("command"), SizeIs(1));
  trace("--trace t.json -- true");
  EXPECT_THAT(items, SizeIs(0));
}

TEST_F(Timeline, NeverWritesToADescriptorThatTheProgramHasReused) {
  trace("subject reuses-descriptors");
  EXPECT_THAT(all("command"), SizeIs(2));
  EXPECT_EQ(contents("mine"), "");
}

TEST_F(Timeline, AnyNameStaysText) {
  create_symlink(SUBJECT_FOLDER "/subject", folder / "odd \"\\\n\xE9");
  trace("./odd* correct");
  EXPECT_THAT(all("process_name"), ElementsAre(testing::Field(&Item::name, "odd \"\\\n\uFFFD")));
}

TEST_F(Timeline, AFileThatCannotGrowStaysValid) {
  const Outcome outcome = trace("sh -c \"ulimit -f 200; subject many-at-once\"");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.errors, HasSubstr("t.json: File too large"));
}

TEST_F(Timeline, AnUnwritablePathIsNamedAndTheProgramGoesOn) {
  const Outcome outcome = shell("TREFOIL_TRACE=no/t.json trefoil run -- subject correct");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.errors, ContainsRegex("no/t.json: No such file.*append"));
}

} // namespace
} // namespace trefoil::test
