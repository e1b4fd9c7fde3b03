<root BTCPP_format="4" main_tree_to_execute="Deliveries">
  <BehaviorTree ID="Deliveries">
    <KeepRunningUntilFailure>
      <Sequence name="Job">
        <!-- Jobs that come meanwhile wait in the queue. -->
        <WaitUntil><Condition ID="HasJob" _onSuccess="arrived = false; opened = false"/></WaitUntil>
        <Script code="goal_floor := rooms[room].floor; goal_pose := rooms[room].pose"/>

        <!-- If this fails the robot may be in the lift, so the mission ends. -->
        <Sequence name="Ride" _skipIf="goal_floor == floor" _onSuccess="floor = goal_floor">
          <SubTree ID="Drive" name="ToLift" pose="{lobby}"/>
          <SubTree ID="UseLift" name="Enter" level="{floor}" pose="{cabin}"/>
          <SubTree ID="UseLift" name="Leave" level="{goal_floor}" pose="{lobby}"/>
        </Sequence>

        <!-- No guard and no retry covers the locker: a call that got no reply may still have opened it. -->
        <Fallback>
          <Sequence name="HandOver">
            <SubTree ID="Drive" name="ToRoom" pose="{goal_pose}" _onSuccess="arrived = true"/>
            <Action ID="OpenLocker" _post="opened = true" _onHalted="opened = true"/>
            <Action ID="ReportDone"/>
          </Sequence>
          <Action ID="ReportFailed"/>
        </Fallback>
      </Sequence>
    </KeepRunningUntilFailure>
  </BehaviorTree>

  <BehaviorTree ID="Drive">
    <ReactiveSequence>
      <WaitUntil><Condition ID="IsStopReleased"/></WaitUntil>
      <Action ID="GoTo"/>
    </ReactiveSequence>
  </BehaviorTree>

  <!-- Calls the lift to a level, and drives while its doors are open there. Doors that close cost one attempt. -->
  <BehaviorTree ID="UseLift">
    <RetryUntilSuccessful num_attempts="3">
      <Sequence>
        <Action ID="CallLift"/>
        <Timeout msec="120000"><WaitUntil><Condition ID="IsLiftOpen"/></WaitUntil></Timeout>
        <ReactiveSequence>
          <Condition ID="IsLiftOpen"/>
          <WaitUntil><Condition ID="IsStopReleased"/></WaitUntil>
          <Action ID="GoTo" name="PassDoors"/>
        </ReactiveSequence>
      </Sequence>
    </RetryUntilSuccessful>
  </BehaviorTree>
</root>
