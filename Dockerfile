# docker build --build-arg ROS_DISTRO=humble -t espalier .
ARG ROS_DISTRO=jazzy

FROM golang:1.26 AS go

FROM ros:${ROS_DISTRO}-ros-base AS build
COPY --from=go /usr/local/go /usr/local/go
WORKDIR /ws
# The modules get a layer of their own, which an edit to the code leaves alone.
COPY go.mod go.sum src/espalier/
RUN /usr/local/go/bin/go -C src/espalier mod download
COPY . src/espalier
RUN . "/opt/ros/${ROS_DISTRO}/setup.sh" \
    && colcon build --merge-install --install-base /opt/espalier --cmake-args -DCMAKE_BUILD_TYPE=Release

FROM ros:${ROS_DISTRO}-ros-core
COPY package.xml /tmp/package.xml
# ros-core has no rosdep. It has Python's packages, and a ROS package's Debian name follows from its own.
RUN apt-get update \
    && sed -nE "/python3-/d; s,.*<(exec_)?depend[^>]*>(.*)</.*,ros-${ROS_DISTRO}-\2,p" /tmp/package.xml | tr _ - \
       | xargs apt-get install -y --no-install-recommends "ros-${ROS_DISTRO}-rmw-cyclonedds-cpp" \
    && rm -rf /var/lib/apt/lists/* /tmp/package.xml \
    && useradd --create-home --uid 10001 espalier
COPY --from=build /opt/espalier /opt/espalier
USER 10001
WORKDIR /home/espalier
# On SIGTERM, ros2 launch can exit without stopping its nodes, and so without their goals being cancelled.
STOPSIGNAL SIGINT
ENTRYPOINT ["/bin/bash", "-c", ". /opt/espalier/setup.bash && exec \"$@\"", "--"]
CMD ["ros2", "launch", "espalier", "door.launch.py"]
