# Run as a script with JDK_HOME, HOME_DIRECTORY and LAUNCHER set. Makes everything in the home but libjvm.so.
file(MAKE_DIRECTORY "${HOME_DIRECTORY}/bin" "${HOME_DIRECTORY}/lib")

# The JDK finds its home from the real path of the executable, so a launcher must be a copy and not a link.
file(GLOB tools RELATIVE "${JDK_HOME}/bin" "${JDK_HOME}/bin/*")
foreach(tool IN LISTS tools)
    execute_process(COMMAND cp --update --remove-destination "${LAUNCHER}" "${HOME_DIRECTORY}/bin/${tool}"
                    COMMAND_ERROR_IS_FATAL ANY)
endforeach()

function(link target name)
    set(current "")
    if(IS_SYMLINK "${HOME_DIRECTORY}/${name}")
        file(READ_SYMLINK "${HOME_DIRECTORY}/${name}" current)
    endif()
    if(NOT current STREQUAL target)
        file(CREATE_LINK "${target}" "${HOME_DIRECTORY}/${name}" SYMBOLIC)
    endif()
endfunction()

link("${JDK_HOME}" jdk)
file(GLOB entries RELATIVE "${JDK_HOME}" "${JDK_HOME}/*" "${JDK_HOME}/lib/*")
list(REMOVE_ITEM entries bin lib lib/server lib/jvm.cfg)
foreach(entry IN LISTS entries)
    link("${JDK_HOME}/${entry}" "${entry}")
endforeach()

file(CONFIGURE OUTPUT "${HOME_DIRECTORY}/lib/jvm.cfg" CONTENT "-server KNOWN\n-client IGNORE\n")
