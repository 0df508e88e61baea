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
file(REMOVE_RECURSE ${stale} training)

run(java -Xshare:dump)
run(java -Xshare:dump --add-modules=ALL-DEFAULT)
foreach(module IN ITEMS jdk.compiler jdk.jartool jdk.jshell)
    run(java -Xshare:dump -m ${module})
endforeach()
run(javac -J-Xshare:dump)

function(list_classes_in output)
    string(REGEX MATCHALL "[^] ]+ source: (jrt:/java.base|shared)" classes "${output}")
    list(TRANSFORM classes REPLACE " .*" "\n")
    string(REPLACE "." "/" classes "${classes}")
    file(APPEND training/classes ${classes})
endfunction()

# Pages of the image count towards a process's memory, so the classes go in the order of how small a program needs them.
if(TRAIN)
    set(source "${CMAKE_CURRENT_LIST_DIR}/Training.java")
    run(javac -J-XX:-WarmCache -d training "${source}")
    run(java -XX:-WarmCache -verbose:class -cp training Training)
    list_classes_in("${output}")
    run(java -XX:-WarmCache -verbose:class -cp training Training training/scratch)
    list_classes_in("${output}")
    run(java -XX:+DumpLibraryCode -Xbatch -verbose:class "${source}" training/scratch)
    list_classes_in("${output}")
    run(java -Xshare:dump -XX:ExtraSharedClassListFile=training/classes)
endif()
