// Sixteen threads build, enqueue and release at random in shared contexts. Each keeps a serial
// model of its own buffers. TREFOIL_STRESS_SECONDS repeats the test with new seeds for that long.
#include "support/host_test.h"

#include <fmt/format.h>

#include <deque>
#include <mutex>
#include <random>

namespace trefoil::test {
namespace {

using Values = std::vector<cl_uint>;
constexpr size_t kGroup = 16;

constexpr const char *kSource = R"(
kernel void blend(global uint *to, global const uint *from, uint add) {
  size_t i = get_global_id(0);
  to[i] = to[i] * FACTOR + from[i] + add;
}
kernel void blend_mirrored(global uint *to, global const uint *from, uint add) {
  local uint group[16];
  size_t i = get_global_id(0);
  group[15 - i % 16] = from[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  to[i] = to[i] * FACTOR + group[i % 16] + add;
})";

struct Blender {
  Program program;
  cl_uint factor = 0;
};

/// A context whose program and queues any thread may replace while others use them.
class SharedContext {
public:
  const Context context = HostTest::newContext();

  SharedContext() {
    rebuild(3);
    for (size_t index = 0; index < queues_.size(); ++index)
      replaceQueue(index);
  }

  void rebuild(cl_uint factor) {
    const char *source = kSource;
    Blender built{create<Program>(clCreateProgramWithSource, context, 1, &source, nullptr), factor};
    check(clBuildProgram(built.program, 0, nullptr, fmt::format("-DFACTOR={}u", factor).c_str(),
                         nullptr, nullptr));
    const std::scoped_lock lock(mutex_);
    std::swap(blender_, built);
  }

  void replaceQueue(size_t choice) {
    auto queue = create<Queue>(clCreateCommandQueue, context, ClTest::device(),
                               choice % 2 ? HostTest::kOutOfOrder : 0);
    const std::scoped_lock lock(mutex_);
    std::swap(queues_[choice % queues_.size()], queue);
  }

  Blender blender() {
    const std::scoped_lock lock(mutex_);
    return blender_;
  }

  Queue queue(size_t choice) {
    const std::scoped_lock lock(mutex_);
    return queues_[choice % queues_.size()];
  }

private:
  std::mutex mutex_;
  Blender blender_;
  std::array<Queue, 4> queues_;
};

/// One thread's commands. They are ordered only as far as the model needs.
class RandomCommands {
public:
  RandomCommands(SharedContext &shared, std::mt19937 &random) : shared_(shared), random_(random) {
    std::ranges::generate(arrays_, [&] { return newArray(); });
  }

  void step() {
    const size_t index = random_() % arrays_.size();
    Array &to = arrays_[index];
    Array &from = arrays_[(index + 1 + random_() % (arrays_.size() - 1)) % arrays_.size()];
    const unsigned choice = random_() % 200;
    if (choice < 1) return shared_.rebuild(2 * (random_() % 1000) + 1);
    if (choice < 6) return shared_.replaceQueue(random_());
    if (choice < 16) return readAndReplace(to);
    if (choice < 24) return holdBack(to);
    if (choice < 32) return openGates();
    if (choice < 36) return finishAndCompare();
    if (choice < 46) return fill(to);
    if (choice < 66) return copy(to, from);
    if (choice < 86) return read(from);
    launch(to, from);
  }

  void end() {
    for (Array &array : arrays_)
      readAndReplace(array);
    finishAndCompare();
  }

private:
  struct Array {
    Memory buffer;
    Values model;
    Event writer;
    std::vector<Event> readers; ///< Since the writer.
  };

  struct Reading {
    Values expected, actual;
    Event done;
  };

  size_t bytes() const { return count_ * sizeof(cl_uint); }

  Array newArray() {
    Values values(count_);
    std::iota(values.begin(), values.end(), random_());
    return {create<Memory>(clCreateBuffer, shared_.context, CL_MEM_COPY_HOST_PTR, bytes(),
                           values.data()),
            values};
  }

  /// Enqueues, on any queue, a command that changes `to` and reads `from`. Either may be null.
  Event submit(Array *to, Array *from, auto function, const auto &...arguments) {
    const Queue queue = shared_.queue(random_());
    const bool inOrder =
        !info<cl_command_queue_properties>(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES);
    HostTest::Events after;
    const auto follow = [&](cl_event event) {
      if (!event) return;
      const bool implied =
          inOrder && info<cl_command_queue>(clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE) == queue;
      if (!implied) after.push_back(event);
    };
    if (from) follow(from->writer);
    if (to) {
      follow(to->writer);
      std::ranges::for_each(to->readers, follow);
    }
    const Event event = HostTest::enqueue(function, queue, after, arguments...);
    check(clFlush(queue));
    if (from) from->readers.push_back(event);
    if (to) {
      to->writer = event;
      to->readers.clear();
    }
    return event;
  }

  void launch(Array &to, Array &from) {
    const auto [program, factor] = shared_.blender();
    const bool mirrored = random_() % 2;
    const cl_uint add = random_();
    const Kernel kernel = ClTest::kernelNamed(program, mirrored ? "blend_mirrored" : "blend");
    ClTest::setArguments(kernel, to.buffer, from.buffer, add);
    submit(&to, &from, clEnqueueNDRangeKernel, kernel, 1, nullptr, &count_, &kGroup);
    for (size_t i = 0; i < count_; ++i)
      to.model[i] = to.model[i] * factor + from.model[mirrored ? i ^ (kGroup - 1) : i] + add;
  }

  void fill(Array &to) {
    const cl_uint value = random_();
    submit(&to, nullptr, clEnqueueFillBuffer, to.buffer, &value, sizeof value, 0, bytes() / 2);
    std::fill_n(to.model.begin(), count_ / 2, value);
  }

  void copy(Array &to, Array &from) {
    submit(&to, &from, clEnqueueCopyBuffer, from.buffer, to.buffer, 0, 0, bytes() / 4);
    std::copy_n(from.model.begin(), count_ / 4, to.model.begin());
  }

  void read(Array &from) {
    Reading &reading = readings_.emplace_back(Reading{from.model, Values(count_)});
    reading.done = submit(nullptr, &from, clEnqueueReadBuffer, from.buffer, CL_FALSE, 0, bytes(),
                          reading.actual.data());
  }

  void readAndReplace(Array &array) {
    read(array);
    array = newArray();
  }

  /// The next command that changes `array` waits for a user event.
  void holdBack(Array &array) {
    gates_.push_back(create<Event>(clCreateUserEvent, shared_.context));
    array.readers.push_back(gates_.back());
  }

  void openGates() {
    std::ranges::shuffle(gates_, random_);
    for (const Event &gate : std::exchange(gates_, {}))
      check(clSetUserEventStatus(gate, CL_COMPLETE));
  }

  void finishAndCompare() {
    openGates(); // Other threads may be waiting behind them in a shared queue.
    for (const Reading &reading : readings_) {
      check(HostTest::waitFor(reading.done));
      EXPECT_EQ(reading.actual, reading.expected);
    }
    readings_.clear();
  }

  SharedContext &shared_;
  std::mt19937 &random_;
  const size_t count_ = kGroup << random_() % 12;
  std::array<Array, 4> arrays_;
  std::vector<Event> gates_;
  std::deque<Reading> readings_;
};

void runThread(std::span<SharedContext> contexts, unsigned seed) {
  SCOPED_TRACE(fmt::format("seed {}", seed));
  std::mt19937 random(seed);
  for (int graph = 0; graph < 3; ++graph) {
    RandomCommands commands(contexts[random() % contexts.size()], random);
    for (int step = 0; step < 100; ++step)
      commands.step();
    commands.end();
  }
}

TEST(Load, ThreadsThatBuildEnqueueAndReleaseAtRandomMatchASerialModel) {
  const char *seconds = std::getenv("TREFOIL_STRESS_SECONDS");
  const auto end =
      std::chrono::steady_clock::now() + std::chrono::seconds(seconds ? std::stoi(seconds) : 0);
  unsigned seed = 0;
  do {
    alarm(600); // Turns a hang into a failure.
    std::array<SharedContext, 3> contexts;
    std::array<std::jthread, 16> threads;
    for (std::jthread &thread : threads)
      thread = std::jthread(runThread, std::span(contexts), ++seed);
  } while (!HasFailure() && std::chrono::steady_clock::now() < end);
  alarm(0);
  RecordProperty("seeds", std::to_string(seed));
}

} // namespace
} // namespace trefoil::test
