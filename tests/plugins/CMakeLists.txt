leeway_test(plugins
  SOURCES aliases_test.cpp exact_test.cpp meaning_test.cpp merge_test.cpp perforate_loop_test.cpp precision_test.cpp register_cap_test.cpp
          generated/generated_test.cpp generated/generator.cpp generated/machine.cpp
  LIBRARIES leeway_trial)
