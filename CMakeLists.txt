cmake_minimum_required(VERSION 3.25)
project(crawlsight VERSION 0.1.0 LANGUAGES CXX)

option(CRAWLSIGHT_TESTS "Build the unit tests" OFF)
option(CRAWLSIGHT_FUZZ "Build only the fuzzers; needs Clang" OFF)
option(CRAWLSIGHT_RACES "Build the gate, the recording of logs, and what they run on, with ThreadSanitizer" OFF)
option(CRAWLSIGHT_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(CRAWLSIGHT_WERROR "Treat warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

# Designated initialisers leave members at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wconversion -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict) # GCC bug 105329: false alarms inside std::string
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # It packs pointer-and-size pairs into vectors, whose loads then stall on the stores before them.
  set_source_files_properties(
    src/logs/line_index.cc src/logs/combined_vectors.cc src/logs/common_log.cc src/logs/w3c_log.cc
    src/logs/w3c_vectors.cc src/logs/chunk_parser.cc src/ledger/recorder.cc
    src/ledger/traffic_counter.cc src/ledger/source_finder.cc src/ledger/url_table.cc src/rollup/census.cc src/rollup/top_urls.cc
    src/rollup/urls/spending.cc src/logs/json_log.cc src/logs/record.cc
    PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)
endif()
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_compile_options(-fsigned-char) # As on x86, where the tests run. On Arm, Linux makes it unsigned.
endif()
if(CRAWLSIGHT_SANITIZE)
  add_compile_options(-O1 -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()
if(CRAWLSIGHT_WERROR)
  add_compile_options(-Werror)
endif()

find_package(Threads REQUIRED)
find_package(absl REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(simdjson REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libraries REQUIRED IMPORTED_TARGET
  expat gumbo libarchive libcares libcurl libisal libxxhash sqlite3 tomlplusplus)

find_path(CRAWLSIGHT_HIGHWAY hwy/highway.h REQUIRED DOC "Highway's headers; its library is not used")
find_library(crypto_library crypto REQUIRED)
find_library(hiredis_library hiredis REQUIRED)

include(cmake/embed.cmake)
file(GLOB data_files CONFIGURE_DEPENDS data/* deploy/clickhouse/single-node.sql deploy/templates/*)
include(cmake/page.cmake)
file(GLOB_RECURSE web_files CONFIGURE_DEPENDS web/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${web_files})
join_page(${CMAKE_BINARY_DIR}/generated/page.html ${PROJECT_SOURCE_DIR}/web ${web_files})
embed_files(${CMAKE_BINARY_DIR}/generated/embedded ${data_files} ${CMAKE_BINARY_DIR}/generated/page.html)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.cc)
file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS src/cli/*.cc)
list(FILTER library_sources EXCLUDE REGEX "/src/(api|cli)/[^/]*$")

add_library(crawlsight_library STATIC ${library_sources})
target_include_directories(crawlsight_library PUBLIC src PRIVATE ${CMAKE_BINARY_DIR}/generated ${CRAWLSIGHT_HIGHWAY})
target_compile_definitions(crawlsight_library PUBLIC CRAWLSIGHT_VERSION="${PROJECT_VERSION}")
target_link_libraries(crawlsight_library PUBLIC
  absl::flat_hash_map absl::flat_hash_set absl::strings absl::time
  fmt::fmt nlohmann_json::nlohmann_json simdjson::simdjson PkgConfig::libraries Threads::Threads)
target_link_libraries(crawlsight_library PUBLIC ${crypto_library} ${hiredis_library})

add_executable(crawlsight ${cli_sources})
target_link_libraries(crawlsight PRIVATE crawlsight_library CLI11::CLI11)
# The commands only wire the library together; optimising them hard buys nothing but build time.
target_compile_options(crawlsight PRIVATE -O1)

if(CRAWLSIGHT_RACES)
  file(GLOB threaded_sources src/cli/gate.cc src/core/*.cc src/gate/*.cc src/identity/*.cc src/net/*.cc
    src/input/chunker.cc src/logs/reader.cc src/ledger/*.cc)
  set_property(SOURCE ${threaded_sources} APPEND PROPERTY COMPILE_OPTIONS -fsanitize=thread -O1 -g1)
  target_link_options(crawlsight PRIVATE -fsanitize=thread)
endif()
# What other programs link. It shows only include/crawlsight, so they need none of our libraries' headers.
add_library(crawlsight_api SHARED src/api/crawlsight.cc)
set_target_properties(crawlsight_api PROPERTIES
  OUTPUT_NAME crawlsight EXPORT_NAME crawlsight VERSION ${PROJECT_VERSION} SOVERSION 0)
target_sources(crawlsight_api PUBLIC FILE_SET HEADERS BASE_DIRS include FILES include/crawlsight/crawlsight.h)
target_compile_features(crawlsight_api PUBLIC cxx_std_23)
target_link_libraries(crawlsight_api PRIVATE crawlsight_library)

include(cmake/install.cmake)

if(CRAWLSIGHT_TESTS)
  add_subdirectory(tests)
endif()
if(CRAWLSIGHT_TESTS OR CRAWLSIGHT_FUZZ)
  add_subdirectory(fuzz)
endif()
