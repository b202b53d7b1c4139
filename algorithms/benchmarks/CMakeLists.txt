# Two figures that a sweep cannot measure. scripts/dev/figures runs these programs.
add_executable(plain_call plain_call.cpp)
target_link_libraries(plain_call PRIVATE uniq)

find_package(TBB REQUIRED)
add_executable(serial_share serial_share.cpp)
target_link_libraries(serial_share PRIVATE uniq TBB::tbb)
target_link_options(serial_share PRIVATE
  LINKER:--wrap=_ZN4uniq6detail11run_workersEmRKNS0_11FunctionRefIJmEEE
  LINKER:--wrap=_ZN4uniq6detail12parallel_forERKNS_4CallEmRKNS0_11FunctionRefIJmmEEEm)

foreach(target IN ITEMS plain_call serial_share)
  target_include_directories(${target} PRIVATE ..)
endforeach()
