add_executable(tracemill-fill fill.cc)
target_link_libraries(tracemill-fill PRIVATE cluster)

add_executable(tracemill-elimination EXCLUDE_FROM_ALL elimination.cc)
target_link_libraries(tracemill-elimination PRIVATE cluster)

add_executable(reduce-workload EXCLUDE_FROM_ALL reduce_workload.cc)
target_link_libraries(reduce-workload PRIVATE reduce)

add_executable(tracemill-read EXCLUDE_FROM_ALL read.cc)
target_link_libraries(tracemill-read PRIVATE corpus)
