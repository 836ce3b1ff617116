leeway_test(draft SOURCES draft_test.cpp LIBRARIES leeway_draft leeway_workload)
