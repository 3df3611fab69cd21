#pragma once

#include <string>

namespace tracemill {

// What mpirun or srun put in the environment. Known before MPI starts.
struct Launch {
  int rank = 0;
  int ranks = 1;
  bool offers_mpi = false;  // Plain srun starts processes that cannot find each other.
};

Launch read_launch();

// Why `ranks` processes did not form one job, and what to do.
std::string mismatch_message(const Launch& launch);

// Whether standard error reaches a terminal, directly or through mpirun on this host.
bool reaches_terminal();

}  // namespace tracemill
