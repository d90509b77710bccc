cmake_minimum_required(VERSION 3.22)
project(Consumer C)

find_package(Heddle 0.1 REQUIRED)
add_executable(matmul matmul.c)
target_link_libraries(matmul PRIVATE Heddle::heddle)
add_executable(version version.c)
target_link_libraries(version PRIVATE Heddle::runtime)
