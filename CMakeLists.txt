cmake_minimum_required(VERSION 3.20)

find_program(CCACHE ccache)
if(CCACHE)
    set(CMAKE_C_COMPILER_LAUNCHER "${CMAKE_COMMAND}" -E env "CCACHE_BASEDIR=${CMAKE_CURRENT_SOURCE_DIR}" "${CCACHE}")
endif()

project(Cortado C ASM)

option(CORTADO_DEBUG "Turn on ASSERT and the verifiers" OFF)
option(CORTADO_TRAIN "Put more classes, and compiled code, in the boot image; it takes a few seconds" ON)
set(CORTADO_SANITIZE "" CACHE STRING "Sanitizers to build with, such as undefined or thread")

include(cmake/FindJdk.cmake)

include(CheckIncludeFile)
foreach(header ffi.h xxhash.h Zydis/Zydis.h)
    string(MAKE_C_IDENTIFIER "HAVE_${header}" found)
    check_include_file(${header} ${found})
    if(NOT ${found})
        unset(${found} CACHE)
        message(FATAL_ERROR "${header} is missing: run tools/install-packages build")
    endif()
endforeach()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Frame pointers let one walker cross C and Java frames. The heap is read through pointers of every type.
add_compile_options(
    -O2 -g -fno-omit-frame-pointer -fno-strict-aliasing -ftls-model=initial-exec
    -fno-math-errno -ffp-contract=off "-fdebug-prefix-map=${CMAKE_BINARY_DIR}=."
    -Wall -Wextra -Werror)
# Tables leave their last columns zero on purpose, and only clang objects.
add_compile_options($<$<C_COMPILER_ID:Clang>:-Wno-missing-field-initializers>)
add_compile_definitions(_GNU_SOURCE)
include_directories(src)
include_directories(SYSTEM "${JDK_HOME}/include" "${JDK_HOME}/include/linux")
if(CORTADO_DEBUG)
    add_compile_definitions(CORTADO_DEBUG)
endif()
if(CORTADO_SANITIZE)
    add_compile_options(-fsanitize=${CORTADO_SANITIZE})
    add_link_options(-fsanitize=${CORTADO_SANITIZE})
endif()

# One static library per room. Each may use the rooms before it in rooms.txt, and no others.
file(STRINGS src/rooms.txt ROOMS REGEX "^[a-z]")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/rooms.txt)
list(REMOVE_ITEM ROOMS launcher)
set(ROOM_LIBRARIES "")
foreach(room IN LISTS ROOMS)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${room}/*.c src/${room}/*.S)
    if(sources)
        add_library(${room} STATIC ${sources})
        target_link_libraries(${room} INTERFACE ${ROOM_LIBRARIES})
        list(PREPEND ROOM_LIBRARIES ${room})
    endif()
endforeach()

# The kernels are compiled for each width. Of the instructions that these options allow, a compiler chooses by itself
# only those of SSE4.2, AVX2, BMI and AVX-512. The others appear where a kernel asks for them.
file(GLOB kernel_sources CONFIGURE_DEPENDS src/x86/kernels/*.c)
set_source_files_properties(${kernel_sources} PROPERTIES COMPILE_OPTIONS "-msse4.2;-maes;-mpclmul;-msha")
add_library(wide_kernels OBJECT ${kernel_sources})
set(wide_options -mavx2 -mbmi -mbmi2 -madx -mvaes -mvpclmulqdq)
target_compile_options(wide_kernels PRIVATE ${wide_options})
add_library(widest_kernels OBJECT src/x86/kernels/base64.c src/x86/kernels/ciphers.c src/x86/kernels/crc.c)
target_compile_options(widest_kernels PRIVATE ${wide_options} -mavx512f -mavx512bw -mavx512dq -mavx512vl)
target_sources(x86 PRIVATE $<TARGET_OBJECTS:wide_kernels> $<TARGET_OBJECTS:widest_kernels>)

set_source_files_properties(src/recorder/report_page.S PROPERTIES
    OBJECT_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/src/recorder/report.html")

include(cmake/Home.cmake)
include(cmake/UnitTests.cmake)
include(cmake/Benchmarks.cmake)
