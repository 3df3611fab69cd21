#pragma once

// `rate` and `calibrate` write what they want scored as a corpus, and hand it to an ordinary run.

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "tracemill/core/files.h"
#include "tracemill/store/store.h"

namespace tracemill {

struct Sample {
  std::string question;
  std::string reference;
  std::vector<std::string> steps;
  std::string answer;  // With none, the sample is not scored.
  std::string context;
};

// Equal for samples that the run takes for duplicates.
std::string id_of(const Sample& sample);

class SampleFile {
 public:
  // Creates the directory if need be.
  explicit SampleFile(const std::filesystem::path& run_directory);

  void add(const Sample& sample);
  void commit() { file_.commit(); }

 private:
  PendingFile file_;
};

// As --set takes them. They make a recipe score every sample of that file, whatever its text.
std::vector<std::string> sample_overrides(const std::filesystem::path& run_directory);

// In order. A duplicate gets the trace of its first occurrence, and one that was set aside null.
void for_each_sample(const Store& store,
                     const std::function<void(const std::string& id, const Trace*)>& visit);

}  // namespace tracemill
