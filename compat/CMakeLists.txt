set(CMAKE_CUDA_FLAGS_RELEASE ${MYSCAN_TEST_CUDA_FLAGS})

# Each of these has tests that need no GPU.
myscan_batch(files conformance.cu device_scan.cu thrust_host.cu)
myscan_add_test(conformance compat ${files} device_segmented_scan.cu environments.cu)

myscan_batch(gpu_files conformance_gpu.cu thrust_accumulators.cu thrust_order.cu)
myscan_batch(gpu_files selections_gpu.cu device_segmented_reduce.cu device_select.cu thrust_selections.cu)
myscan_add_gpu_test(conformance_gpu compat ${gpu_files})
