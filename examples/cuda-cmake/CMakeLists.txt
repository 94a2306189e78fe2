# An ordinary CUDA project. gpuatomic comes in through the launcher alone:
#
#   cmake -S . -B build -DCMAKE_CUDA_COMPILER=clang++-22 \
#     -DCMAKE_CUDA_COMPILER_LAUNCHER="atomic-cc;--reassociate;--assume-disjoint"

cmake_minimum_required(VERSION 3.25)
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES 80 90)
endif()
set(CMAKE_BUILD_TYPE Release CACHE STRING "")
project(tallies LANGUAGES CXX CUDA)

add_executable(tallies main.cpp kernels.cu)
target_compile_features(tallies PRIVATE cxx_std_17 cuda_std_17)
