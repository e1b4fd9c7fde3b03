<root BTCPP_format="4">
  <BehaviorTree ID="Navigate">
    <ReactiveSequence name="Guarded">
      <!-- RUNNING while the stop is pressed, which cancels whichever goal is out. -->
      <WaitUntil name="EmergencyStop"><Condition ID="IsStopReleased"/></WaitUntil>

      <RecoveryNode number_of_retries="4">
        <!-- Each new plan replaces FollowPath's goal, and the robot drives on. -->
        <PipelineSequence name="Drive">
          <RateController hz="1">
            <ComputePathToPose goal="{goal}" path="{path}" planner_id="GridBased"/>
          </RateController>
          <FollowPath path="{path}" controller_id="FollowPath"/>
        </PipelineSequence>

        <!-- One recovery for each failure, mildest first. A goal that someone else cancelled gets none. -->
        <RoundRobin name="Recoveries" wrap_around="true" _failureIf="failure_reason == 'canceled'">
          <ClearEntireCostmap service_name="local_costmap/clear_entirely_local_costmap"/>
          <BackUp backup_dist="0.3" backup_speed="0.3"/>
          <Wait wait_duration="2"/>
          <Spin spin_dist="1.57"/>
        </RoundRobin>
      </RecoveryNode>
    </ReactiveSequence>
  </BehaviorTree>
</root>
