# What the toolkit links. The installed package includes this file too.

find_package(yaml-cpp REQUIRED)
find_package(fmt REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(ZLIB REQUIRED)
monotable_find_library(csv csv.h libcsv-dev)
