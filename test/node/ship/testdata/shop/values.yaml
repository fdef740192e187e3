image: localhost:5000/busybox:1
run: exec sleep 100000 # the web container's script
migrate: "" # the script of a hook, if there is to be one
hookDeletePolicy: before-hook-creation
greeting: hello
