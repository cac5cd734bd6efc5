// Many threads build random graphs over shared queues. TREFOIL_STRESS_ROUNDS makes the run longer.
#include "support/host_test.h"

#include <deque>
#include <mutex>
#include <numeric>
#include <random>

namespace trefoil::test {
namespace {

using Stress = HostTest;

void inThreads(unsigned count, const std::function<void(std::mt19937 &)> &body) {
  const char *setting = std::getenv("TREFOIL_STRESS_ROUNDS");
  static unsigned seed = 0;
  for (long round = setting ? std::strtol(setting, nullptr, 10) : 1; round > 0; --round) {
    std::vector<std::jthread> threads;
    threads.reserve(count);
    for (unsigned index = 0; index < count; ++index)
      threads.emplace_back([&body, own = ++seed] {
        SCOPED_TRACE("seed " + std::to_string(own));
        std::mt19937 random(own);
        EXPECT_NO_THROW(body(random));
      });
  }
}

/// A command whose value is a hash of the values of everything that must come before it. The
/// values are plain memory, so a wrong order shows as a wrong value, or as a data race.
struct Node {
  std::vector<const Node *> inputs;
  std::uint64_t seed = 0, value = 0, modelValue = 0;
  unsigned failsInRound = 0; ///< The latest round of gates whose failure reaches it, if any.
  Event event;

  bool fails() const { return failsInRound != 0; }
  std::uint64_t hashOf(std::uint64_t Node::*field) const {
    std::uint64_t hash = seed;
    for (const Node *input : inputs)
      hash = hash * 0x9E3779B97F4A7C15 + input->*field;
    return hash;
  }
};

/// One thread's graph, and the serial model of it.
class RandomGraph {
public:
  RandomGraph(std::mt19937 &random, std::vector<Queue> queues, bool gatesFail)
      : random_(random), gatesFail_(gatesFail) {
    for (Queue &queue : queues) {
      const auto properties =
          info<cl_command_queue_properties>(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES);
      lanes_.push_back({std::move(queue), !(properties & HostTest::kOutOfOrder)});
    }
  }

  void run() {
    for (int count = 0; count < 1500; ++count)
      step();
    finishAndCompare();
  }

private:
  struct Lane {
    Queue queue;
    bool inOrder;
    std::vector<const Node *> ordered, unordered; ///< Before and since the last barrier.
  };

  void step() {
    const unsigned choice = random_() % 100;
    if (choice < 6) return addGate();
    if (choice < 12) return openGates();
    if (choice < 16) return addBarrier();
    if (choice < 19) return waitForSomething();
    addCall();
  }

  void finishAndCompare() {
    openGates();
    for (const Lane &lane : lanes_)
      check(clFinish(lane.queue));
    for (const Node &node : nodes_) {
      ASSERT_EQ(HostTest::statusOf(node.event) < 0, node.fails());
      ASSERT_EQ(node.value, node.modelValue);
    }
  }

  void addGate() {
    const bool fails = gatesFail_ && random_() % 8 == 0;
    gates_.push_back(&nodes_.emplace_back(
        Node{.failsInRound = fails ? round_ : 0, .event = HostTest::userEvent()}));
  }

  void openGates() {
    std::ranges::shuffle(gates_, random_);
    for (const Node *gate : gates_)
      check(clSetUserEventStatus(gate->event, gate->fails() ? -1 : 0));
    gates_.clear();
    ++round_;
  }

  void addBarrier() {
    Lane &lane = lanes_[random_() % lanes_.size()];
    HostTest::enqueue(clEnqueueBarrierWithWaitList, lane.queue, {});
    if (!lane.unordered.empty()) lane.ordered = std::exchange(lane.unordered, {});
  }

  void waitForSomething() {
    openGates();
    if (nodes_.empty()) return;
    const Node &node = recentNode();
    EXPECT_EQ(HostTest::waitFor(node.event) != CL_SUCCESS, node.fails());
    EXPECT_EQ(node.value, node.modelValue);
  }

  void addCall() {
    Lane &lane = lanes_[random_() % lanes_.size()];
    Node made{.inputs = lane.ordered, .seed = random_()};
    for (const Node *ahead : lane.ordered)
      if (ahead->failsInRound == round_) made.failsInRound = round_;
    HostTest::Events after;
    for (unsigned count = nodes_.empty() ? 0 : random_() % 3; count > 0; --count) {
      const Node &input = recentNode();
      made.inputs.push_back(&input);
      made.failsInRound = std::max(made.failsInRound, input.failsInRound);
      after.push_back(input.event);
    }
    Node &node = nodes_.emplace_back(std::move(made));
    if (!node.fails()) node.modelValue = node.hashOf(&Node::modelValue);
    node.event = HostTest::enqueueCall(
        lane.queue, [&node] { node.value = node.hashOf(&Node::value); }, after);
    if (lane.inOrder)
      lane.ordered = {&node};
    else
      lane.unordered.push_back(&node);
  }

  const Node &recentNode() {
    return nodes_[nodes_.size() - 1 - random_() % std::min<size_t>(nodes_.size(), 20)];
  }

  std::mt19937 &random_;
  bool gatesFail_;
  unsigned round_ = 1; ///< Ends when the gates are opened.
  std::vector<Lane> lanes_;
  std::deque<Node> nodes_;
  std::vector<const Node *> gates_;
};

TEST_F(Stress, RandomEventGraphsOnSharedQueuesMatchASerialModel) {
  const Queue sharedInOrder = newQueue(), sharedUnordered = newQueue(kOutOfOrder);
  inThreads(16, [&](std::mt19937 &random) {
    RandomGraph(random, {sharedInOrder, sharedUnordered, newQueue(), newQueue(kOutOfOrder)},
                /*gatesFail=*/false)
        .run();
  });
}

// On a shared queue a failure would reach other threads' commands, which the model does not know.
TEST_F(Stress, FailuresInRandomEventGraphsReachWhatASerialModelSays) {
  inThreads(4, [](std::mt19937 &random) {
    RandomGraph(random, {newQueue(), newQueue(kOutOfOrder), newQueue(kOutOfOrder)},
                /*gatesFail=*/true)
        .run();
  });
}

TEST_F(Stress, ParallelTransfersSurviveTheReleaseOfTheirBuffersAndQueues) {
  inThreads(8, [](std::mt19937 &random) {
    for (int round = 0; round < 12; ++round) {
      std::vector<cl_uint> result(1 + random() % 400'000);
      const size_t bytes = result.size() * sizeof(cl_uint);
      const cl_uint pattern = random();
      Event last;
      {
        const Queue unordered = newQueue(kOutOfOrder);
        const Memory a = newBuffer(bytes), b = newBuffer(bytes);
        last = enqueue(clEnqueueFillBuffer, unordered, {}, a, &pattern, sizeof pattern, 0, bytes);
        last = enqueue(clEnqueueCopyBuffer, unordered, {last}, a, b, 0, 0, bytes);
        last =
            enqueue(clEnqueueReadBuffer, unordered, {last}, b, CL_FALSE, 0, bytes, result.data());
      }
      check(waitFor(last));
      ASSERT_EQ(std::ranges::count(result, pattern), result.size());
    }
  });
}

TEST_F(Stress, EveryCallbackRunsOnceWhileItsCommandRacesToFinish) {
  inThreads(8, [](std::mt19937 &) {
    std::atomic<int> calls = 0;
    const auto count = [](cl_event, cl_int, void *to) { ++*static_cast<std::atomic<int> *>(to); };
    for (int round = 0; round < 500; ++round) {
      const Event event = enqueueCall(queue(), [] {});
      for (const cl_int trigger : {CL_COMPLETE, CL_RUNNING, CL_SUBMITTED})
        check(clSetEventCallback(event, trigger, count, &calls));
    }
    check(clFinish(queue()));
    EXPECT_EQ(calls, 1500);
  });
}

} // namespace
} // namespace trefoil::test
