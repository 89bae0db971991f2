# The installed package and its CPack archive.
include(CMakePackageConfigHelpers)

set(package_directory ${CMAKE_INSTALL_DATADIR}/cmake/myscan)
write_basic_package_version_file(myscan-config-version.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)

install(DIRECTORY include/myscan TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(TARGETS myscan myscan_reroute myscan_reroute_cub myscan_mpi EXPORT myscan-targets)
install(EXPORT myscan-targets NAMESPACE myscan:: DESTINATION ${package_directory})
install(FILES cmake/myscan-config.cmake cmake/myscan-dependencies.cmake
              ${PROJECT_BINARY_DIR}/myscan-config-version.cmake DESTINATION ${package_directory})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME myscan-${PROJECT_VERSION})
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  include(CPack)
endif()
