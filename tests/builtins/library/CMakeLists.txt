trefoil_add_test(builtin_library_test SOURCES
  atomic_test.cpp conversion_test.cpp data_movement_test.cpp elementwise.cpp
  floating_point_test.cpp image_test.cpp integer_test.cpp sampler_test.cpp)
