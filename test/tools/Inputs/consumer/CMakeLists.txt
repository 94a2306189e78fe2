cmake_minimum_required(VERSION 3.25)
project(Consumer CXX)

find_package(GPUAtomic 0.1 REQUIRED)
add_executable(consumer Consumer.cpp)
target_link_libraries(consumer PRIVATE GPUAtomic::Compiler GPUAtomic::Runtime)
