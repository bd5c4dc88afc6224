# The demo, doubled while it carries traffic. `make demo` writes the bundle that stands; then:
#   fabricdesign build designs/growth/h100-2048.yaml -o build/grown
#   fabricdesign diff build/demo build/grown
baseline: ../../build/demo
gpus: 2048
oversubscription: 1:1
link_speed: 400G
