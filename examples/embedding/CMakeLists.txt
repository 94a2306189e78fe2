cmake_minimum_required(VERSION 3.25)
project(TinyCompiler CXX)

find_package(GPUAtomic 0.2 REQUIRED)

add_executable(tiny-compiler tiny-compiler.cpp)
target_link_libraries(tiny-compiler PRIVATE GPUAtomic::Conversion GPUAtomic::SPIRV)
