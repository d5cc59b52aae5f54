cmake_minimum_required(VERSION 3.21)
project(strips_planner_ros)

option(FOR_PIP "Leave the Python code and the programs to pip" OFF)

find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(action_msgs REQUIRED)
find_package(builtin_interfaces REQUIRED)

# The ROS wheels name include folders of the machine that built them, which CMake refuses.
get_directory_property(imported_targets IMPORTED_TARGETS)
list(FILTER imported_targets INCLUDE REGEX "__rosidl_generator_py$")
foreach(target IN LISTS imported_targets)
  get_target_property(folders ${target} INTERFACE_INCLUDE_DIRECTORIES)
  set(existing "")
  foreach(folder IN LISTS folders)
    if(EXISTS "${folder}")
      list(APPEND existing "${folder}")
    endif()
  endforeach()
  set_target_properties(${target} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${existing}")
endforeach()

file(GLOB interfaces CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
  msg/*.msg srv/*.srv action/*.action)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES builtin_interfaces)

foreach(folder config launch)
  if(EXISTS "${PROJECT_SOURCE_DIR}/${folder}")
    install(DIRECTORY ${folder} DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)
  endif()
endforeach()

if(NOT FOR_PIP)
  # ament_python_install_package would collide with rosidl's package of the same name.
  install(DIRECTORY ${PROJECT_NAME}/ DESTINATION ${PYTHON_INSTALL_DIR}/${PROJECT_NAME}
    PATTERN __pycache__ EXCLUDE)

  # A program for `ros2 run` that calls a function of a module.
  function(install_program name module entry)
    file(CONFIGURE OUTPUT programs/${name} CONTENT
      "#!${Python3_EXECUTABLE}\nfrom ${PROJECT_NAME}.${module} import ${entry}\n\nraise SystemExit(${entry}())\n")
    # --symlink-install links to this file, and so takes its permissions.
    file(CHMOD ${PROJECT_BINARY_DIR}/programs/${name} PERMISSIONS
      OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
    install(PROGRAMS ${PROJECT_BINARY_DIR}/programs/${name} DESTINATION lib/${PROJECT_NAME})
  endfunction()
  install_program(strips-planner cli.main program)
  install_program(planner_node ros.planner_node main)
  install_program(simulation ros.simulation.nodes main)
  install(PROGRAMS ${PROJECT_BINARY_DIR}/programs/strips-planner DESTINATION bin)

  if(BUILD_TESTING)
    find_package(ament_cmake_pytest REQUIRED)
    ament_add_pytest_test(tests tests TIMEOUT 1200 WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  endif()
endif()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
