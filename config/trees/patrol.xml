<root BTCPP_format="4">
  <BehaviorTree ID="Patrol">
    <!-- Each branch is read on every tick. One that is RUNNING halts all below it. -->
    <ReactiveSequence name="Guarded">
      <WaitUntil name="EmergencyStop"><Condition ID="IsStopReleased"/></WaitUntil>

      <ReactiveFallback name="Battery">
        <!-- The flag keeps a recharge going once the battery is above the low mark again. -->
        <Condition ID="IsBatteryOk" _failureIf="recharging"/>
        <KeepRunningUntilFailure>
          <!-- After an emergency stop, this carries on at the step that was interrupted. -->
          <SequenceWithMemory name="Recharge">
            <Script code="recharging = true"/>
            <RetryUntilSuccessful num_attempts="3"><Action ID="Dock" _onSuccess="docked = true"/></RetryUntilSuccessful>
            <WaitUntil name="Charge">
              <!-- espalier:ignore stale-guard the charge drops as soon as the robot leaves the dock -->
              <Condition ID="IsCharged"/>
            </WaitUntil>
            <Action ID="Undock" _onSuccess="recharging = false; docked = false"/>
          </SequenceWithMemory>
        </KeepRunningUntilFailure>
      </ReactiveFallback>

      <!-- This comes after Battery, because the laser would take the dock for an obstacle. -->
      <WaitUntil name="Obstacle"><Condition ID="IsWayClear"/></WaitUntil>

      <!-- ForEach keeps its place when it is halted. Wrap it in KeepRunningUntilFailure to patrol for ever. -->
      <ForEach items="{waypoints}" item="{waypoint}">
        <RetryUntilSuccessful num_attempts="3"><Action ID="GoTo" pose="{waypoint}"/></RetryUntilSuccessful>
      </ForEach>
    </ReactiveSequence>
  </BehaviorTree>
</root>
