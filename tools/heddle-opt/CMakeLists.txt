heddle_program(heddle-opt heddle-opt.cpp LINK HeddlePipeline MLIROptLib)
