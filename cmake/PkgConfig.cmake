# uniq.pc, for programs that are built without CMake: one for the build tree, and one to install.
# The library is static, so what it needs is in the flags too.
function(uniq_write_pc file headers libraries)
  if(UNIQ_HAVE_CUDA)
    string(APPEND libraries " $<TARGET_LINKER_FILE:CUDA::cudart_static> -ldl -lrt")
  endif()
  if(UNIQ_SANITIZE)
    string(APPEND libraries " -fsanitize=${UNIQ_SANITIZE}")
  endif()
  get_property(several GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  file(GENERATE OUTPUT ${file} CONTENT "Name: uniq
Description: The tensor unique operator
Version: ${PROJECT_VERSION}
Requires: tbb libhwy-contrib libhwy
Cflags: -I${headers}
Libs: ${libraries} -pthread
" CONDITION $<OR:$<NOT:$<BOOL:${several}>>,$<CONFIG:Release>>)
endfunction()

uniq_write_pc(${PROJECT_BINARY_DIR}/uniq.pc ${PROJECT_SOURCE_DIR}/algorithms/include $<TARGET_FILE:uniq>)

# The paths are relative to uniq.pc, so that `cmake --install --prefix` and a moved folder both work.
file(RELATIVE_PATH headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
uniq_write_pc(${PROJECT_BINARY_DIR}/install/uniq.pc "\${pcfiledir}/${headers}" "-L\${pcfiledir}/.. -luniq")
