# What `cmake --install` installs. The components are programs, library
# (libheddle), runtime (libheddle_runtime) and development (the headers, the
# libraries' unversioned names, and the CMake package).

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS heddle heddle-opt COMPONENT programs)
install(TARGETS heddle_shared EXPORT Heddle
  LIBRARY COMPONENT library NAMELINK_COMPONENT development
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS heddle_runtime EXPORT Heddle
  LIBRARY COMPONENT runtime NAMELINK_COMPONENT development
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES include/heddle/heddle.h include/heddle/heddle.hpp
  DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/heddle COMPONENT development)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Heddle)
install(EXPORT Heddle NAMESPACE Heddle:: FILE HeddleTargets.cmake
  DESTINATION ${package_dir} COMPONENT development)
write_basic_package_version_file(package/HeddleConfigVersion.cmake
  COMPATIBILITY SameMajorVersion)
install(FILES cmake/HeddleConfig.cmake.in RENAME HeddleConfig.cmake
  DESTINATION ${package_dir} COMPONENT development)
install(FILES ${PROJECT_BINARY_DIR}/package/HeddleConfigVersion.cmake
  DESTINATION ${package_dir} COMPONENT development)
