// RUN: atomic-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{must be a #gpuatomic.target}}
module attributes {gpuatomic.target = "sm_90"} {}

// -----

// IR means the same on every machine, so it names no file.
// expected-error @+1 {{'device.json'}}
module attributes {gpuatomic.target = #gpuatomic.target<"device.json">} {}
