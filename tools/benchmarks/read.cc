// The native half of reading.py: parses every record of a file, and with `screen` also finds each
// row's question and reference and screens it.

#include <iostream>

#include "tracemill/corpus/corpus.h"
#include "tracemill/corpus/records.h"

int main(int argc, char** argv) {
  try {
    if (argc < 2) throw std::invalid_argument("usage: tracemill-read FILE [screen]");
    std::uint64_t rows = 0;
    if (argc > 2) {
      for (tracemill::Corpus corpus({.paths = {argv[1]}}, {}); corpus.next();) ++rows;
    } else {
      for (const auto records = tracemill::open_records(argv[1]); records->next() != nullptr;)
        ++rows;
    }
    std::cout << rows << '\n';
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
