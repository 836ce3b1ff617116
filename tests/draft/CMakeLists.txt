leeway_test(draft SOURCES draft_test.cpp editor_test.cpp LIBRARIES leeway_draft_editor leeway_workload)
leeway_test(init PTX_ONLY SOURCES init_test.cpp untrusted_test.cpp LIBRARIES leeway_drafter leeway_trial SQLiteCpp PROGRAMS leeway)
