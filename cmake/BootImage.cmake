# Writes the boot image into HOME_DIRECTORY: a boot layer for each common choice of modules, the classes and,
# if TRAIN is set, the library's compiled code. It works in the current folder.
unset(ENV{JAVA_TOOL_OPTIONS})
unset(ENV{JDK_JAVA_OPTIONS})
unset(ENV{_JAVA_OPTIONS})

function(run launcher)
    execute_process(COMMAND "${HOME_DIRECTORY}/bin/${launcher}" ${ARGN}
                    TIMEOUT 120 RESULT_VARIABLE status OUTPUT_VARIABLE output)
    if(NOT status EQUAL 0)
        message(WARNING "${launcher} ${ARGN} failed (${status}); the VM will start more slowly")
    endif()
    set(output "${output}" PARENT_SCOPE)
endfunction()

file(GLOB stale "${HOME_DIRECTORY}/lib/server/*.image")
file(REMOVE ${stale} training.scratch)

run(java -Xshare:dump)
run(java -Xshare:dump --add-modules=ALL-DEFAULT)
foreach(module IN ITEMS jdk.compiler jdk.jartool jdk.jshell)
    run(java -Xshare:dump -m ${module})
endforeach()
run(javac -J-Xshare:dump)

if(TRAIN)
    run(java -XX:+DumpLibraryCode -Xbatch -verbose:class "${CMAKE_CURRENT_LIST_DIR}/Training.java" training.scratch)
    string(REGEX MATCHALL "[^] ]+ source: jrt:/java.base" classes "${output}")
    list(TRANSFORM classes REPLACE " .*" "\n")
    string(REPLACE "." "/" classes "${classes}")
    file(WRITE training.classes ${classes})
    # This time the layer is there, so the classes come in the order in which every start loads them.
    run(java -Xshare:dump -XX:ExtraSharedClassListFile=training.classes)
endif()
