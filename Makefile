.PHONY: build demo test lint soak fuzz dist clean

build:
	go build -o bin/espalier ./cmd/espalier

demo test lint soak fuzz dist:
	scripts/$@.sh

clean:
	rm -rf bin dist
