bot: $(wildcard *.cpp *.hpp)
	$(CXX) -std=c++17 -O2 -Wall -o bot $(wildcard *.cpp)
