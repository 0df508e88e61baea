# Writes the boot image into HOME_DIRECTORY: the classes, and a boot layer for each common choice of modules.
unset(ENV{JAVA_TOOL_OPTIONS})
unset(ENV{JDK_JAVA_OPTIONS})
unset(ENV{_JAVA_OPTIONS})

function(dump launcher)
    execute_process(COMMAND "${HOME_DIRECTORY}/bin/${launcher}" ${ARGN} TIMEOUT 60 RESULT_VARIABLE status)
    if(NOT status EQUAL 0)
        message(WARNING "${launcher} ${ARGN} failed (${status}); the VM will start more slowly")
    endif()
endfunction()

dump(java -Xshare:dump)
dump(java -Xshare:dump --add-modules=ALL-DEFAULT)
foreach(module IN ITEMS jdk.compiler jdk.jartool jdk.jshell)
    dump(java -Xshare:dump -m ${module})
endforeach()
dump(javac -J-Xshare:dump)
