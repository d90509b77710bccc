heddle_client(heddle-gpu-cases GpuCases.cpp)
