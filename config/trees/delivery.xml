<root BTCPP_format="4" main_tree_to_execute="Delivery">
  <BehaviorTree ID="Delivery">
    <!-- A halt rewinds what it reaches. So each guard covers one motion, and none covers the recoveries or Notify. -->
    <Sequence>
      <ReactiveSequence>
        <!-- RUNNING while the emergency stop is pressed, which halts the motion after it. -->
        <WaitUntil><Condition ID="IsStopReleased"/></WaitUntil>
        <Action ID="GoTo" name="DriveToDoor" pose="{before_door}"/>
      </ReactiveSequence>

      <!-- A door that closes on the way costs one attempt. -->
      <RetryUntilSuccessful num_attempts="3">
        <Fallback name="Attempt" _failureIf="gave_up">
          <!-- espalier:ignore missed-recovery this only spares a new attempt when the door has closed behind the robot -->
          <Condition ID="IsPastDoor"/>
          <Sequence>
            <!-- A Fallback remembers its place: while one recovery runs, those that failed are not tried again. -->
            <Fallback name="Recoveries">
              <!-- espalier:ignore missed-recovery a recovery that has begun runs to its end -->
              <Condition ID="IsDoorOpen"/>
              <SubTree ID="AskForDoor" name="Ask"/>
              <Sequence name="MakeRoomAndAsk">
                <ReactiveSequence>
                  <WaitUntil><Condition ID="IsStopReleased"/></WaitUntil>
                  <BackUp backup_dist="0.3" backup_speed="0.3"/>
                </ReactiveSequence>
                <SubTree ID="AskForDoor" name="AskAgain"/>
              </Sequence>
              <ForceFailure><Action ID="SafeStop" _onSuccess="gave_up = true"/></ForceFailure>
            </Fallback>
            <ReactiveSequence>
              <Condition ID="IsDoorOpen"/>
              <WaitUntil><Condition ID="IsStopReleased"/></WaitUntil>
              <Action ID="GoTo" name="PassDoor" pose="{beyond_door}"/>
            </ReactiveSequence>
          </Sequence>
        </Fallback>
      </RetryUntilSuccessful>

      <ReactiveSequence>
        <WaitUntil><Condition ID="IsStopReleased"/></WaitUntil>
        <Action ID="GoTo" name="DriveToDesk" pose="{desk}"/>
      </ReactiveSequence>
      <Action ID="Notify"/>
    </Sequence>
  </BehaviorTree>

  <!-- Fails if the request is refused, or if the door is still shut after 5 s. -->
  <BehaviorTree ID="AskForDoor">
    <Sequence>
      <Action ID="RequestDoor"/>
      <Timeout msec="5000">
        <WaitUntil><Condition ID="IsDoorOpen"/></WaitUntil>
      </Timeout>
    </Sequence>
  </BehaviorTree>
</root>
