#include "generate.h"

#include "writer.h"

namespace trefoil::generator {

Program Writer::write() {
  isPlain_ = random_.percent(25);
  hasBarriers_ = random_.percent(isPlain_ ? 10 : 45);
  seesGroups_ = hasBarriers_ || random_.percent(isPlain_ ? 15 : 35);
  statementsLeft_ = random_.percent(6) ? random_.between(25, 60) : random_.between(4, 18);
  if (isPlain_) statementsLeft_ = random_.between(2, 3);
  planLaunches();
  chooseTypes();
  chooseForms();

  Scope scope;
  Block body;
  defineKnown(scope, body);
  declareBuffers(scope);
  declareVariables(scope, body, isPlain_ ? 1 : random_.between(2, 4));
  if (random_.percent(isPlain_ ? 5 : 45)) declarePrivateArray(scope, body);

  if (hasBarriers_) {
    Scope together = scope;
    together.isConvergent = together.keepsUniform = true;
    together.jumps = {{{Stmt::Return}, true}};
    for (int forTheRest = random_.below(4); statementsLeft_ > forTheRest;)
      statements(together, body, 1);
  }

  // No barrier is left, so work-items may go their own ways.
  scope.jumps = {{{Stmt::Return}, false}};
  Block rest;
  while (statementsLeft_ > 0)
    statements(scope, rest, 1);
  storeResults(scope, rest);
  Expr inside = less(scope[Id], scope[Limit]);
  if (program_.launches[0].dimensions > 1 && random_.percent(60))
    inside = both(less(scope[X], scope[LimitX]), less(scope[Y], scope[LimitY]));
  if (random_.percent(15))
    rest = {when(inside, rest)};
  else if (random_.percent(15))
    body.push_back(when(equal(inside, 0), {{Stmt::Return}}));
  body.insert(body.end(), rest.begin(), rest.end());

  function_.body = std::move(body);
  program_.functions.push_back(std::move(function_));
  prune(program_);
  return std::move(program_);
}

Sample generate(std::uint64_t seed) {
  for (Random attempts(seed);;) {
    Program program = Writer(attempts.bits()).write();
    program.isOpenCl2 = seed % 4 == 0;
    program.votesOnBranches = seed % 8 == 0;
    try {
      std::vector<Expectation> expectations = interpret(program);
      return {std::move(program), std::move(expectations)};
    } catch (const InvalidProgram &) {
      continue;
    }
  }
}

} // namespace trefoil::generator
