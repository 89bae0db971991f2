set(CMAKE_CUDA_FLAGS_RELEASE ${MYSCAN_TEST_CUDA_FLAGS})

myscan_batch(files conformance.cu device_scan.cu thrust_accumulators.cu thrust_host.cu thrust_order.cu)
myscan_add_test(conformance ${files} device_segmented_scan.cu environments.cu thrust_selections.cu)
