#pragma once

#include "runtime/work.h"

namespace trefoil::runtime {

/// Independent pieces of work as one, so that they share the threads. A piece that has more stages
/// goes on until it is done. The status is that of the first piece to fail.
class SideBySide final : public Work {
public:
  SideBySide() { units = 0; }

  /// Not while it runs. It is empty again after the last stage, unless it is repeatable.
  void add(std::shared_ptr<Work> piece);

  void run(std::uint64_t first, std::uint64_t end, unsigned seat) noexcept override;
  bool nextStage() noexcept override;

private:
  struct Piece {
    std::shared_ptr<Work> work;
    std::uint64_t end = 0; ///< Of its units among all.
  };

  void count(Piece &piece);

  std::vector<Piece> pieces_;
  double nanoseconds_ = 0;
};

} // namespace trefoil::runtime
