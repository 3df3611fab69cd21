#include "tracemill/cluster/world.h"

#include <mpi.h>

#include <array>
#include <boost/numeric/conversion/cast.hpp>
#include <list>

#include "tracemill/core/error.h"
#include "tracemill/core/host.h"

namespace tracemill {
namespace {

struct Transfer {
  Letter letter;
  MPI_Request request = MPI_REQUEST_NULL;

  bool is_done() {
    int done = 0;
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    return done != 0;
  }
};

std::vector<std::string> gather_hosts(int ranks) {
  std::string own = this_host();
  own.resize(host_bytes);
  std::vector<std::array<char, host_bytes>> all(ranks);
  MPI_Allgather(own.data(), host_bytes, MPI_CHAR, all.data(), host_bytes, MPI_CHAR, MPI_COMM_WORLD);
  std::vector<std::string> hosts;
  hosts.reserve(all.size());
  for (const auto& host : all) hosts.emplace_back(host.data());
  return hosts;
}

}  // namespace

// Lists, since MPI holds pointers into them. MPI's own errors end the job, which is its default.
struct World::Transfers {
  std::list<Transfer> outgoing;
  std::list<Transfer> incoming;
};

World::World(const Launch& launch) : hosts_{this_host()} {
  if (launch.ranks <= 1) return;
  if (!launch.offers_mpi) throw bad_input("{}", mismatch_message(launch));
  int granted = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &granted);
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (ranks == 1) {
    MPI_Finalize();
    throw bad_input("{}", mismatch_message(launch));
  }
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  hosts_ = gather_hosts(ranks);
  transfers_ = std::make_unique<Transfers>();
}

World::~World() = default;

void World::send(int to, std::string bytes) {
  Transfer& transfer = transfers_->outgoing.emplace_back(Letter{rank_, std::move(bytes)});
  const std::string& sent = transfer.letter.bytes;
  MPI_Isend(sent.data(), boost::numeric_cast<int>(sent.size()), MPI_BYTE, to, 0, MPI_COMM_WORLD,
            &transfer.request);
}

std::optional<Letter> World::receive() {
  transfers_->outgoing.remove_if([](Transfer& transfer) { return transfer.is_done(); });
  std::list<Transfer>& incoming = transfers_->incoming;
  // A probe that finds nothing may have just moved a letter to where the next one looks.
  for (int misses = 0; misses < 2;) {
    int found = 0;
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Status status;
    MPI_Improbe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, &message, &status);
    if (found == 0) {
      ++misses;
      continue;
    }
    int size = 0;
    MPI_Get_count(&status, MPI_BYTE, &size);
    Transfer& transfer = incoming.emplace_back(Letter{status.MPI_SOURCE, std::string(size, '\0')});
    MPI_Imrecv(transfer.letter.bytes.data(), size, MPI_BYTE, &message, &transfer.request);
  }
  if (incoming.empty() || !incoming.front().is_done()) return std::nullopt;
  Letter letter = std::move(incoming.front().letter);
  incoming.pop_front();
  return letter;
}

bool World::is_transferring() const {
  return !transfers_->outgoing.empty() || !transfers_->incoming.empty();
}

void World::leave() {
  if (transfers_) MPI_Finalize();
}

void World::abort() {
  MPI_Abort(MPI_COMM_WORLD, static_cast<int>(ExitStatus::failure));
  std::_Exit(static_cast<int>(ExitStatus::failure));
}

}  // namespace tracemill
